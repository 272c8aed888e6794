function scaled(a, b, f) result(c)
  real, intent(in) :: a(4, 4), b(4, 4)
  real, external :: f
  real :: c(4, 4)
  integer :: i
  c = matmul(a, transpose(b)) * f(maxval(a))
  forall (i = 1:4) c(i, i) = c(i, i) + 1
end function
