module shapes
  type :: shape
  contains
    procedure :: area
  end type
  type, extends(shape) :: disc
    real :: radius
  end type
contains
  real function area(s)
    class(shape), intent(in) :: s
    select type (s)
    type is (disc)
      area = 3.14 * s%radius**2
    class default
      area = 0
    end select
  end function
  real function twice(s)
    class(shape), intent(in) :: s
    twice = 2 * s%area()
  end function
end module
